"""`transformers serve`. It has no authentication, and knows its model by the path that it was given."""

from ovenproof.engines.description import CanarySupport, Server

TRANSFORMERS = Server(
    distribution="transformers",
    command=("transformers", "serve"),
    health_route="/health",
    on_off_flags=("reasoning",),
    env={
        "HF_HUB_DISABLE_UPDATE_CHECK": "1",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "USE_HUB_KERNELS": "0",  # By default it downloads code for a model's layers as it starts.
    },
    canary=CanarySupport(model_flags=("quantization", "reasoning", "chat-template")),
    at_revision=lambda model, revision: [f"{model}@{revision}"],
)
