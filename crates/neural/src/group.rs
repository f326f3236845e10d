//! Networks with the same training steps share their tensors. Smaller ones are padded with masked units.

use holdout_spec::Network;
use itertools::Itertools;

/// On a GPU, layers up to this size cost the same.
const MIN_PADDED_WIDTH: usize = 16;

pub struct Group<'a> {
    /// Networks that differ only in `epochs` are one member, and are read from one training run.
    pub members: Vec<&'a Network>,
    /// Each network's index in the job, and its member index.
    pub networks: Vec<(usize, usize)>,
}

impl<'a> Group<'a> {
    pub fn partition_networks(networks: &'a [Network], pads_networks: bool) -> Vec<Self> {
        let build_key = |network: &Network| {
            let size = |units: usize| {
                if pads_networks { units.max(MIN_PADDED_WIDTH).next_power_of_two() } else { units }
            };
            let layers = network.hidden_units.iter().enumerate();
            let layers =
                layers.map(|(layer, &units)| (size(units), network.activation_at(layer))).collect_vec();
            let Network { steps, batch_size, optimizer, loss, stop_iter, .. } = *network;
            (layers, steps, batch_size, optimizer, loss, stop_iter.is_some())
        };
        let mut groups: Vec<(_, Self)> = Vec::new();
        for (position, network) in networks.iter().enumerate() {
            let key = build_key(network);
            let group_index =
                groups.iter().position(|(group_key, _)| *group_key == key).unwrap_or_else(|| {
                    groups.push((key, Self { members: Vec::new(), networks: Vec::new() }));
                    groups.len() - 1
                });
            groups[group_index].1.add_network(position, network);
        }
        groups.into_iter().map(|(_, group)| group).collect()
    }

    fn add_network(&mut self, position: usize, network: &'a Network) {
        let has_same_training =
            |member: &&Network| **member == Network { epochs: member.epochs, ..network.clone() };
        let member = self.members.iter().position(has_same_training).unwrap_or(self.members.len());
        match self.members.get_mut(member) {
            None => self.members.push(network),
            Some(longest) if longest.epochs < network.epochs => *longest = network,
            Some(_) => {}
        }
        self.networks.push((position, member));
    }

    /// Returns a member that represents the settings that all members share.
    pub fn first(&self) -> &'a Network {
        self.members[0]
    }

    pub fn max_width(&self, layer: usize) -> usize {
        self.members.iter().map(|member| member.hidden_units[layer]).max().unwrap_or(0)
    }
}
