site_name: selector
site_description: Choose a classifier and its threshold by what its mistakes cost.
use_directory_urls: false  # so that the built site can be read from the disk

theme:
  name: material
  font: false  # the site loads nothing from elsewhere
  features: [content.code.copy, navigation.footer, navigation.sections]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}
extra_css: [manual.css]
extra:
  generator: false

markdown_extensions:
  - pymdownx.highlight: {pygments_lang_class: true}
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            docstring_section_style: list
            heading_level: 3
            members_order: source
            filters: ["!^_"]
            show_bases: false
            show_root_heading: true
            show_source: false

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Start here: index.md
  - Tutorial: tutorial.md
  - Worked examples:
      - Filtering spam: jobs/spam.md
      - Fraud, with actions: jobs/fraud.md
      - A campaign with a budget: jobs/campaign.md
      - Screening with a recall floor: jobs/screening.md
      - Judging a vendor's score: jobs/vendor.md
      - Putting a model to work: jobs/production.md
  - Guide:
      - Costs and measures: guide/costs.md
      - Actions and constraints: guide/decisions.md
      - Reading data: guide/data.md
      - Splits and leaks: guide/splits.md
      - The defaults: guide/defaults.md
      - Your own candidates: guide/candidates.md
      - Search and clusters: guide/search.md
      - The report: guide/report.md
      - After the first run: guide/afterwards.md
      - From Python: guide/python.md
      - The method: guide/method.md
  - Reference:
      - Config: reference/config.md
      - Commands: reference/commands.md
      - Python: reference/python.md
      - The run folder: reference/run_folder.md
      - Warnings and limits: reference/warnings.md
      - Glossary: reference/glossary.md
  - Project:
      - Benchmarks: benchmarks.md
      - Architecture: architecture.md
