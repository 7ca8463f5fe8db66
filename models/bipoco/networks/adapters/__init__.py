"""One adapter for each kind of network. Each holds that network's thresholds."""
