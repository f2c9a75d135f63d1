# The bounds are those of pyproject.toml.
channels:
  - conda-forge
dependencies:
  - python=3.14
  - beautifulsoup4>=4.13
  - filelock>=3.16
  - greenlet>=3.2.4
  - huggingface_hub>=1.0
  - jinja2>=3.1
  - matplotlib-base>=3.10.5
  - narwhals>=2.0
  - numpy>=2.3.2
  - openpyxl>=3.1.5
  - pandas>=3.0
  - pillow>=11.3
  - pot>=0.9.6
  - pyarrow>=22
  - pydantic>=2.12
  - safetensors>=0.5
  - scikit-learn>=1.7.2
  - scipy>=1.16.1
  - seaborn-base>=0.13.2
  - transformers>=5.0
  - pip
  # On a login node, which has no driver, conda would choose a build of torch without CUDA.
  - pip: [torch>=2.13, torchvision>=0.28]
