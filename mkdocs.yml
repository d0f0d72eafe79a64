site_name: specrun
site_dir: target/site
hooks: [docs/site_hooks.py]
exclude_docs: |
  *.py
  __pycache__/
theme:
  name: readthedocs
  # This would load a script from another site.
  highlightjs: false
validation:
  omitted_files: warn
  anchors: warn
