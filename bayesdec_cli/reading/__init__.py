"""From text to problems: located YAML, data tables, and the checks on both."""
