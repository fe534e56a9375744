"""The parts of a pod's spec that a custom resource passes on."""

from typing import Annotated, Literal

from pydantic import WithJsonSchema

from ptolemy.resources.schema import Model

Quantity = Annotated[
    int | str,
    WithJsonSchema(
        {
            "x-kubernetes-int-or-string": True,
            "maxLength": 32,
            "x-kubernetes-validations": [
                {
                    "rule": "type(self) == int ? self >= 0 : self.matches('^[0-9]+([.][0-9]+)?([mkMGT]|[KMGT]i)?$')",
                    "message": "must be a quantity such as 500m, 2 or 8Gi",
                }
            ],
        }
    ),
]


class Amounts(Model):
    cpu: Quantity | None = None
    memory: Quantity | None = None


class Resources(Model):
    requests: Amounts | None = None
    limits: Amounts | None = None


class Toleration(Model):
    key: str | None = None
    operator: Literal["Equal", "Exists"] | None = None
    value: str | None = None
    effect: Literal["NoSchedule", "PreferNoSchedule", "NoExecute"] | None = None
    toleration_seconds: int | None = None
