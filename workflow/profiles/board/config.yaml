# Runs on the machines of ./lab.yaml. A file, since --config replaces a profile's whole entry.
configfile: settings.yaml
