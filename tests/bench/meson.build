
executable('bench_simulation', 'simulation.c', 'hill.c', dependencies: support)
