# One night of the lab. A file, since --config replaces a profile's whole entry.
configfile: settings.yaml
