# For jobs without a GPU. The bounds are those of pyproject.toml.
channels:
  - conda-forge
dependencies:
  - python>=3.11,<3.14
  - beautifulsoup4>=4.13
  - filelock>=3.16
  - greenlet>=3.1
  - huggingface_hub>=1.0
  - jinja2>=3.1
  - matplotlib-base>=3.9
  - narwhals>=2.0
  - numpy>=2.0
  - openpyxl>=3.1.5
  - pandas>=3.0
  - pillow>=11
  - pot>=0.9.5
  - pyarrow>=19
  - pydantic>=2.11.10
  - safetensors>=0.5
  - scikit-learn>=1.6
  - scipy>=1.15
  - seaborn-base>=0.13.2
  - pytorch>=2.13
  - torchvision>=0.28
  - transformers>=5.0
