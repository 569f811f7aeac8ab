
executable('bench_simulation', 'simulation.c', 'hill.c', dependencies: support)
executable('bench_digits', 'digits.c', dependencies: support)
executable('bench_coverage', 'coverage.c', dependencies: support)
executable('bench_solve', 'solve.c', dependencies: support)
executable('bench_bare_solves', 'bare_solves.c', dependencies: support)
executable('bench_sweep', 'sweep.c', dependencies: support)
executable('bench_search', 'search.c', dependencies: support)
executable('bench_read', 'read.c', dependencies: support)
executable('known', 'known.c', dependencies: [known_problems, support])
executable('momentum_speed', 'momentum_speed.c', dependencies: support)
executable('momentum_random', 'momentum_random.c', dependencies: [momentum_settings, support])
executable('bench_particles_coverage', 'particles_coverage.c', dependencies: [particles_cases, support])
executable('bench_particles_hill', 'particles_hill.c', 'hill.c', dependencies: [particles_cases, support])

libmvec = cc.find_library('mvec', required: false)
if libmvec.found() and cc.has_function('_ZGVdN4v_log1p', dependencies: libmvec)
  executable('bench_exp_log', 'exp_log.c', c_args: ['-mavx2', '-mfma', '-ffp-contract=fast'], dependencies: [support, libmvec])
endif
