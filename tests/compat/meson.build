# What release 1.0.0 promised. Its header, symbols, answers and files are kept here, and never change.
program = executable(
  'test_compat_program',
  'program.c',
  include_directories: 'include',
  link_with: alphacalc_library,
  dependencies: [cmocka, libm],
)
test('compat/program', program, timeout: 900)
test('compat/symbols', find_program('symbols.sh'), args: alphacalc_library)
test('compat/commands', find_program('replay.py'), args: alphacalc, timeout: 900)
