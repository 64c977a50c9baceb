"""Importing this registers every replacement and model."""

import importlib
import pkgutil

import mapfold.runtime

for _module in pkgutil.walk_packages(mapfold.runtime.__path__, "mapfold.runtime."):
    importlib.import_module(_module.name)
