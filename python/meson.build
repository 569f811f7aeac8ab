# The module holds the library itself, so that it can't meet another version of it.
python = import('python').find_installation()

python.extension_module(
  '_core',
  'columns.c',
  'module.c',
  'objects.c',
  c_args: strict_warnings,
  include_directories: public_headers,
  dependencies: python.dependency(include_type: 'system'),
  link_with: internals,
  link_args: cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
  install: true,
  subdir: 'alphacalc',
)

packages = []
foreach needed : c_libraries
  packages += '"@0@": "@1@"'.format(needed[0].split()[0], needed[1])
endforeach

python.install_sources(
  'alphacalc/__init__.py',
  'alphacalc/_ask.py',
  'alphacalc/_columns.py',
  'alphacalc/_core.pyi',
  'alphacalc/_frame.py',
  'alphacalc/_inputs.py',
  'alphacalc/_library.py',
  'alphacalc/_options.py',
  'alphacalc/_plot.py',
  'alphacalc/_result.py',
  'alphacalc/_spelling.py',
  'alphacalc/_torch.py',
  'alphacalc/py.typed',
  pure: false,
  subdir: 'alphacalc',
)

configure_file(
  input: 'alphacalc/_packages.json.in',
  output: '_packages.json',
  configuration: {'packages': ', '.join(packages)},
  install_dir: python.get_install_dir(pure: false) / 'alphacalc',
)
