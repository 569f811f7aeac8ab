momentum_settings = declare_dependency(
  link_with: static_library('momentum_settings', 'settings.c', dependencies: [known_problems, support]),
  dependencies: known_problems,
)

extras = [momentum_settings]
unit_tests = ['decay', 'options', 'proofs', 'questions', 'real_sgd',  'transfer']
