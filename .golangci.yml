version: "2"
run:
  build-tags: [reference, cuda, provider, browser]
linters:
  default: standard
  enable: [bodyclose, errorlint, exhaustive, misspell, nilerr, unconvert, unparam]
  settings:
    exhaustive:
      default-signifies-exhaustive: true
formatters:
  enable: [gofmt]
