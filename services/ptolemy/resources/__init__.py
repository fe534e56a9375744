"""The custom resources, as models. `python -m ptolemy.resources.crds` turns them into crds/."""
