conda actionlint shellcheck check-jsonschema
