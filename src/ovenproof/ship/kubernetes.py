"""A launch as Kubernetes manifests: a Deployment with its Service, or a Knative Service."""

import re
from dataclasses import dataclass
from typing import Any

import yaml

from ovenproof.recipe.serving import CACHE, Scale
from ovenproof.run.address import ALL_INTERFACES, DEFAULT_PORT
from ovenproof.run.launch import Launch
from ovenproof.run.users import NOBODY
from ovenproof.system.errors import OvenproofError
from ovenproof.system.output import say

Manifest = dict[str, Any]

GPU_RESOURCES = {"cuda": "nvidia.com/gpu", "rocm": "amd.com/gpu"}
TOKEN_SECRET = {"name": "huggingface", "key": "token"}
KEY_SECRET = {"name": "ovenproof-api-key", "key": "key"}
PROBE_SECONDS = 10
DOWNLOAD_SECONDS = 1800
"""65 GB at 36 MB a second."""
KNATIVE_LONGEST_REQUEST = 600
"""What a cluster allows unless it raises max-revision-timeout-seconds."""


@dataclass(frozen=True)
class Deployment:
    launch: Launch
    image: str
    scale: Scale
    start_seconds: int
    claim: str | None = None
    public: bool = False
    image_is_local: bool = False
    """Its name must then not be looked up on Docker Hub, where it is anyone's."""
    user: str = ""
    """Who runs the server, if not root."""

    @property
    def name(self) -> str:
        """A DNS label, with room for what Knative appends."""
        name = re.sub("[._]", "-", self.launch.recipe)
        return (name if name[0].isalpha() else f"llm-{name}")[:40].rstrip("-")

    @property
    def allowance(self) -> int:
        return self.start_seconds + (DOWNLOAD_SECONDS if self.launch.downloads else 0)

    @property
    def uid(self) -> int | None:
        """The user's number, unless only the image knows it."""
        number = self.user.partition(":")[0] or "0"
        return int(number) if number.isdecimal() else None

    @property
    def identity(self) -> Manifest:
        """Kubernetes can tell that a user is not root only from a number."""
        if not self.uid:
            return {}
        group = self.user.partition(":")[2]
        own_group = {"runAsGroup": int(group)} if group.isdecimal() else {}
        return {"runAsNonRoot": True, "runAsUser": self.uid, **own_group}

    def check(self, *, force: bool) -> None:
        """Refuse what cannot work, and warn of what will surprise."""
        if self.claim and not re.fullmatch(r"[a-z0-9]([a-z0-9.-]*[a-z0-9])?", self.claim):
            raise OvenproofError(f"'{self.claim}' cannot name a claim.", "`kubectl get pvc` lists the names.")
        if re.search(r"\s|://", self.image):
            raise OvenproofError(f"'{self.image}' is not an image's name.", "Write it as HOST/PATH/NAME:TAG.")
        if self.image_is_local:
            say(f"warning: no cluster can pull {self.image}. Run `publish` first, or give --image.")
        if not self.claim:
            say("warning: every new pod will download the model. To keep it on a volume, give --claim.")
        if self.launch.container.has_grants:
            say("warning: a pod gets none of the rights in serve.container, which the smoke test had.")
        server = self.launch.server
        if self.public and not server.key_variable and not force:
            raise OvenproofError(
                f"{server.title} has no authentication, so --public would let anyone use it.",
                "Put a gateway that asks for a key in front, or add --force.",
            )
        if not server.key_variable:
            say(f"warning: {server.title} has no authentication, so whatever reaches the service can use it.")
        elif self.public and server.unguarded_routes:
            say(f"warning: {server.unguarded_routes}")


def plain(deployment: Deployment) -> list[Manifest]:
    labels = {"app.kubernetes.io/name": deployment.name}
    spec = {
        "replicas": deployment.scale.initial,
        "progressDeadlineSeconds": deployment.allowance,
        # An update must not wait for spare GPUs.
        "strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}},
        "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels}, "spec": _pod(deployment)},
    }
    service = {
        "type": "LoadBalancer" if deployment.public else "ClusterIP",
        "selector": labels,
        "ports": [{"name": "http", "port": 80, "targetPort": DEFAULT_PORT}],
    }
    metadata = {"name": deployment.name, "labels": labels}
    return [
        {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec},
        {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": service},
    ]


def knative(deployment: Deployment) -> list[Manifest]:
    scale = deployment.scale
    labels = {} if deployment.public else {"networking.knative.dev/visibility": "cluster-local"}
    annotations = {
        "autoscaling.knative.dev/initial-scale": str(scale.initial),
        "autoscaling.knative.dev/min-scale": str(scale.min),
        "autoscaling.knative.dev/max-scale": str(scale.max),
        "autoscaling.knative.dev/scale-down-delay": "10m",  # A cold start takes minutes.
        "serving.knative.dev/progress-deadline": f"{deployment.allowance}s",
    }
    spec = {
        "containerConcurrency": scale.concurrency,
        "timeoutSeconds": KNATIVE_LONGEST_REQUEST,
        "responseStartTimeoutSeconds": KNATIVE_LONGEST_REQUEST,
        **_pod(deployment),
    }
    return [
        {
            "apiVersion": "serving.knative.dev/v1",
            "kind": "Service",
            "metadata": {
                "name": deployment.name,
                "labels": {"app.kubernetes.io/name": deployment.name, **labels},
            },
            "spec": {"template": {"metadata": {"annotations": annotations}, "spec": spec}},
        }
    ]


def knative_features(deployment: Deployment) -> list[str]:
    """The flags in the ConfigMap config-features that the manifest needs."""
    with_claim = ["persistent-volume-claim", "persistent-volume-write", "securitycontext"]
    return [
        f"kubernetes.podspec-{each}"
        for each in ["volumes-emptydir", *(with_claim if deployment.claim else [])]
    ]


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        """Kubernetes' parser takes more words for numbers and booleans than this one, as `1e3` and `y`."""
        is_plain = re.fullmatch(r"(--|/)?[A-Za-z][\w./:@-]+", text, re.ASCII)
        return self.represent_scalar("tag:yaml.org,2002:str", text, style=None if is_plain else '"')


_Dumper.add_representer(str, _Dumper.represent_text)


def as_yaml(manifests: list[Manifest]) -> str:
    return yaml.dump_all(manifests, Dumper=_Dumper, sort_keys=False, width=float("inf"))


def _pod(deployment: Deployment) -> Manifest:
    claim = deployment.claim
    cache = {"persistentVolumeClaim": {"claimName": claim}} if claim else {"emptyDir": {}}
    size = re.sub(
        r"([KMG]?)B?$",
        lambda unit: unit[1] and f"{unit[1]}i",
        deployment.launch.container.shm_size.upper(),
        count=1,
    )
    return {
        "enableServiceLinks": False,  # A Service named vllm would set VLLM_PORT.
        "automountServiceAccountToken": False,
        **({"securityContext": {"fsGroup": NOBODY}} if claim else {}),
        "containers": [_container(deployment)],
        "volumes": [
            {"name": "cache", **cache},
            {"name": "shm", "emptyDir": {"medium": "Memory", "sizeLimit": size}},
        ],
    }


def _container(deployment: Deployment) -> Manifest:
    launch = deployment.launch
    command = [_literal(word) for word in launch.command(ALL_INTERFACES, DEFAULT_PORT)]
    program = len(launch.server.entrypoint)
    health = {
        "httpGet": {"path": launch.server.health_route, "port": DEFAULT_PORT},
        "periodSeconds": PROBE_SECONDS,
        "timeoutSeconds": PROBE_SECONDS,
    }
    mounts: list[Manifest] = [
        {"name": "cache", "mountPath": str(CACHE)},
        {"name": "shm", "mountPath": "/dev/shm"},
    ]
    for mount, name in launch.mounts.items():
        place = {"mountPath": str(mount.path), "subPath": str(name), "readOnly": not mount.writable}
        mounts.append({"name": "cache", **place})
    gpus = (
        {"resources": {"limits": {GPU_RESOURCES[launch.accelerator.kind]: launch.gpus}}}
        if launch.gpus
        else {}
    )
    return {
        "name": "server",
        "image": deployment.image,
        **({"imagePullPolicy": "Never"} if deployment.image_is_local else {}),
        "command": command[:program],
        "args": command[program:],
        "env": _variables(deployment),
        "ports": [{"containerPort": DEFAULT_PORT}],
        **gpus,
        "startupProbe": {**health, "failureThreshold": deployment.allowance // PROBE_SECONDS + 1},
        "readinessProbe": {**health, "failureThreshold": 3},
        "livenessProbe": {**health, "failureThreshold": 6},
        "securityContext": {
            **deployment.identity,
            "allowPrivilegeEscalation": False,
            "capabilities": {"drop": ["ALL"]},
            "seccompProfile": {"type": "RuntimeDefault"},
        },
        "volumeMounts": mounts,
    }


def _variables(deployment: Deployment) -> list[Manifest]:
    launch = deployment.launch
    secrets = {"HF_TOKEN": {**TOKEN_SECRET, "optional": True}} if launch.downloads else {}
    if launch.server.key_variable:
        secrets[launch.server.key_variable] = {**KEY_SECRET, "optional": not deployment.public}
    plain = {"HOME": str(CACHE), "USER": "nobody", **launch.env}
    return [
        *({"name": name, "value": _literal(value)} for name, value in plain.items() if name not in secrets),
        *({"name": name, "valueFrom": {"secretKeyRef": secret}} for name, secret in secrets.items()),
    ]


def _literal(text: str) -> str:
    """Kubernetes expands $(NAME), and reads $$ as one dollar."""
    return re.sub(r"\$(?=[$(])", "$$", text)
