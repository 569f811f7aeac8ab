library_sources += files(
  'eigen.c',
  'frames.c',
  'mesh.c',
  'moves.c',
  'noise.c',
  'operator.c',
  'rate.c',
  'resolution.c',
)

# For each of the instruction sets of the isotropic kernel.
foreach name, flags : kernels
  library_parts += static_library(
    'transfer_' + name,
    files('kernel.c'),
    c_args: [strict_warnings, flags, '-DKERNEL_NAME=mean_step_' + name, '-ffp-contract=fast'],
    include_directories: private_headers,
    gnu_symbol_visibility: 'hidden',
  )
endforeach
