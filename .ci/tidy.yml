# For scripts/lint. Debian's clang-tidy 14 takes twice as long, as it also checks library headers.
name: tidy
channels: [conda-forge]
dependencies:
  - clang-22  # For the compiler's own headers.
  - clang-tools=22
