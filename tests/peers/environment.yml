# What digitlab is raced against, as each maker publishes it. It is apart from the project's own
# environment, for its size. docs/peers.md says how to use it, and what a GPU needs besides.
name: digitlab-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - gxx=14 # for torch.compile
  - pip
  - pip:
      - torch==2.16.0
      - jax==0.12.2
      - onnxruntime==1.32.0
      - onnx==1.24.0
      - numpy==2.6.0
