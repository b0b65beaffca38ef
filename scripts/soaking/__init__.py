"""Long runs of the real programs under faults. The tests run short versions of them."""
