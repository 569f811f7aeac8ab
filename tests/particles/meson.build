particles_cases = declare_dependency(
  link_with: static_library('particles_cases', 'cases.c', dependencies: support),
)

unit_tests = ['rate', 'tables']
slow_tests = ['traps']
extras = [particles_cases]
