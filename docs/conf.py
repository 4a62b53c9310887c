"""Builds the manual as a site. In the repository's root: sphinx-build -W -E -q -c docs . site"""

import card_envs

project = "card-envs"
release = card_envs.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx_external_toc"]

# The source folder is the repository's root, so the links that work on GitHub work here too.
include_patterns = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs/**"]
exclude_patterns = [".*", "runs", "site"]  # Large folders, which need not be searched.
external_toc_path = "docs/_toc.yml"

myst_heading_anchors = 4
myst_enable_extensions = ["html_image"]
highlight_language = "none"

default_role = "code"  # Docstrings put code in single backticks.
add_module_names = False
autodoc_member_order = "bysource"
autodoc_typehints = "none"
napoleon_custom_sections = [("Attributes", "params_style")]

html_theme = "furo"
html_title = f"card-envs {release}"
html_show_copyright = False
html_copy_source = False
