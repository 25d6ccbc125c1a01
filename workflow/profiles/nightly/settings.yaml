study: nightly
night: measuring
