# What digitlab is compared with. It is apart from the project's own environment, for its size:
#   micromamba create --prefix ./build/peers --file tests/peers/environment.yml
name: digitlab-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pytorch-cpu=2.10.0
  - numpy=2.5.5
  - gxx=14 # for torch.compile
