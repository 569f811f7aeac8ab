population_cases = declare_dependency(
  link_with: static_library('population_cases', 'cases.c', dependencies: support),
)

unit_tests = ['rate']
extras = [population_cases]
