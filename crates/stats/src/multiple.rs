/// Holm's step-down adjustment of `p_values`, which controls the family-wise error rate.
pub fn adjust_holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut adjusted = vec![0.0; p_values.len()];
    let mut floor = 0.0_f64;
    for (rank, &test) in order.iter().enumerate() {
        floor = floor.max((p_values.len() - rank) as f64 * p_values[test]).min(1.0);
        adjusted[test] = floor;
    }
    adjusted
}

#[cfg(test)]
mod tests {
    #[test]
    fn matches_p_adjust_in_r() {
        assert_eq!(super::adjust_holm(&[0.04, 0.01, 0.6, 0.03, 0.7]), [0.12, 0.05, 1.0, 0.12, 1.0]);
    }
}
