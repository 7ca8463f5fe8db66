"""The worker: takes jobs from the store and does them."""
