"""Build the cluster's images with buildah, for a machine that has no Docker engine and can pull none.

Ptolemy's image comes from the real Dockerfile, on a Debian base made here. The others are stand-ins.
"""

import hashlib
import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Container
from pathlib import Path

from scripts.tools import CACHE, PROGRAMS

ROOT = Path(__file__).resolve().parent.parent
STANDIN = ROOT / "scripts" / "standin.Dockerfile"
GIT_SERVER = ROOT / "scripts" / "git-server.Dockerfile"
STORE = CACHE / "images"
BUILDAH = ["buildah", "--root", str(STORE), "--runroot", f"{STORE}-run", "--storage-driver", "overlay"]
BASE_PACKAGES = "apt,python3,python3-venv,ca-certificates,passwd,libstdc++6"
HUB_SETTINGS = ("HF_HUB_DISABLE_XET", "HF_HUB_DOWNLOAD_TIMEOUT", "HF_HUB_ETAG_TIMEOUT")


def buildah(*args: str | Path) -> str:
    result = subprocess.run([*BUILDAH, *args], capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(f"buildah {args[0]} failed:\n{result.stdout}{result.stderr}")
    return result.stdout.strip()


def build(context: Path, *options: str | Path) -> str:
    """Return the id of the image that was built."""
    with tempfile.NamedTemporaryFile("r") as image_id:
        sandbox = ["--isolation", "chroot", "--network", "host", "-v", "/etc/ssl/certs:/etc/ssl/certs:ro"]
        buildah("bud", *sandbox, "--pull-never", "--iidfile", image_id.name, *options, context)
        return image_id.read().removeprefix("sha256:")


def cached(name: str, recipe: str, make: Callable[[str], object]) -> str:
    """Name an image after its recipe, and make it only if the store has none of that name."""
    image = f"localhost/{name}:{hashlib.sha256(recipe.encode()).hexdigest()[:12]}"
    if image not in buildah("images", "--format", "{{.Name}}:{{.Tag}}").split():
        print(f"Building {image}", flush=True)
        make(image)
    return image


def base() -> str:
    def make(image: str) -> None:
        with tempfile.TemporaryDirectory() as folder:
            archive = Path(folder, "base.tar")
            command = ["mmdebstrap", "--quiet", "--variant=essential", f"--include={BASE_PACKAGES}", "bookworm"]
            subprocess.run([*command, archive], check=True)
            container = buildah("from", "scratch")
            buildah("add", container, archive, "/")
        buildah("config", "--env", "PATH=/usr/sbin:/usr/bin:/sbin:/bin", container)
        buildah("commit", "--rm", container, image)

    return cached("debian-python", BASE_PACKAGES, make)


def pause(archive: Path) -> None:
    container = buildah("from", "scratch")
    buildah("copy", container, "/bin/busybox", "/bin/busybox")
    buildah("config", "--entrypoint", '["/bin/busybox", "sleep", "2147483647"]', container)
    buildah("commit", "--rm", container, f"docker-archive:{archive}:localhost/pause:1")


def standin(part: str) -> str:
    prefix, parent = CACHE / part, base()
    arguments = [f"--build-arg=BASE={parent}", f"--build-arg=PREFIX={prefix}"]
    recipe = repr((PROGRAMS[part], arguments, STANDIN.read_text()))
    return cached(part, recipe, lambda image: build(prefix, "-f", STANDIN, "--target", part, "-t", image, *arguments))


def git_server() -> str:
    def make(image: str) -> None:
        with_git = build(ROOT, "--layers", "--target=system", f"--build-arg=BASE={base()}")
        build(GIT_SERVER.parent, "-f", GIT_SERVER, "-t", image, f"--build-arg=BASE={with_git}")

    return cached("git-server", base() + GIT_SERVER.read_text(), make)


def hub_arguments() -> list[str]:
    return [f"--build-arg={name}={os.environ[name]}" for name in HUB_SETTINGS if name in os.environ]


def ptolemy() -> str:
    """The tag is the image's id, so `helm upgrade` replaces the pods exactly when the image changed."""
    image_id = build(ROOT, "--layers", f"--build-arg=BASE={base()}", *hub_arguments())
    image = f"localhost/ptolemy:{image_id[:12]}"
    buildah("tag", image_id, image)
    return image


def export(image: str, archive: Path, known: Container[str]) -> None:
    """Write an OCI archive without the blobs whose digests are `known`: after a source change, nearly all of it."""
    with tempfile.TemporaryDirectory(dir=archive.parent) as name:
        layout = Path(name)
        blobs = layout / "blobs" / "sha256"
        blobs.parent.mkdir()
        buildah("push", "--quiet", "--disable-compression", "--format=oci", image, f"dir:{blobs}")
        (blobs / "version").unlink()
        manifest = (blobs / "manifest.json").read_bytes()
        digest = hashlib.sha256(manifest).hexdigest()
        (blobs / "manifest.json").rename(blobs / digest)
        for blob in blobs.iterdir():
            if f"sha256:{blob.name}" in known:
                blob.unlink()
        entry = {
            "mediaType": "application/vnd.oci.image.manifest.v1+json",
            "digest": f"sha256:{digest}",
            "size": len(manifest),
            "annotations": {"io.containerd.image.name": image},
        }
        (layout / "index.json").write_text(json.dumps({"schemaVersion": 2, "manifests": [entry]}))
        (layout / "oci-layout").write_text(json.dumps({"imageLayoutVersion": "1.0.0"}))
        subprocess.run(["tar", "-cf", archive, "-C", layout, "oci-layout", "index.json", "blobs"], check=True)
