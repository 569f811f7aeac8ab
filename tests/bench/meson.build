
executable('bench_simulation', 'simulation.c', 'hill.c', dependencies: support)
executable('bench_digits', 'digits.c', dependencies: support)
executable('bench_coverage', 'coverage.c', dependencies: support)
