use holdout_estimators::Host;

/// Gives Chronos-2 small generated weights, with which it is quick and needs no download.
pub struct TestHost;

impl Host for TestHost {
    async fn load_weights(&self) -> Result<Vec<Vec<u8>>, String> {
        Ok(vec![holdout_chronos::testing::create_small_checkpoint()])
    }
}
