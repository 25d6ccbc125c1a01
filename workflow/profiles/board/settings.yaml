lab: lab.yaml
