"""The test cluster of a machine without Docker: the real Kubernetes programs, run by the `node` script beside this."""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from scripts import images
from scripts.tools import CACHE, MODEL, install_debian, is_root_on_debian

SCRIPT = Path(__file__).with_suffix("")
STATE = CACHE / "node"


class Node:
    models_folder = str(MODEL.parent)
    image_without_a_shell = "localhost/pause:1"

    def running(self) -> bool:
        return subprocess.run([SCRIPT, "running", STATE]).returncode == 0

    def up(self) -> None:
        if CACHE.is_relative_to("/tmp"):
            sys.exit(f"a pod's own /tmp would hide the programs in {CACHE}; set PTOLEMY_DEV_CACHE to another folder")
        install_debian_packages()
        with tempfile.TemporaryDirectory() as folder:
            pause = Path(folder, "pause.tar")
            images.pause(pause)
            if subprocess.run([SCRIPT, "up", STATE, pause]).returncode:
                sys.exit("The test node did not start.")

    def down(self) -> None:
        subprocess.run([SCRIPT, "down", STATE], check=True)

    def kill_api_server(self) -> None:
        """It starts again by itself. The number is that of the node's own process namespace."""
        pid = (STATE / "kube-apiserver.pid").read_text().strip()
        subprocess.run([*self.prefix(), "bash", "-c", f"kill -KILL {int(pid)}"], check=True)

    def prefix(self) -> list[str]:
        return [str(SCRIPT), "run", str(STATE)]

    def on_node(self) -> list[str]:
        """Before a command that is to see the node's files."""
        return self.prefix()

    def load_images(self) -> dict[str, Any]:
        """Build and import what the node lacks, and return the chart values that name it."""
        ptolemy, postgres, llama = images.ptolemy(), images.standin("postgres"), images.standin("llama")
        self._import(ptolemy, postgres, llama)
        repository, tag = ptolemy.split(":")
        return {
            "image": {"repository": repository, "tag": tag},
            "postgresql": {"image": postgres},
            "brains": {"cpuImage": llama, "cudaImage": llama},
        }

    def load_git_server(self) -> str:
        image = images.git_server()
        self._import(image)
        return image

    def _import(self, *wanted: str) -> None:
        ctr = [*self.prefix(), "ctr", "-n", "k8s.io"]
        present = subprocess.check_output([*ctr, "images", "list", "-q"], text=True).split()
        for image in set(wanted) - set(present):
            archive = STATE / "image.tar"
            images.export(image, archive, subprocess.check_output([*ctr, "content", "list", "-q"], text=True).split())
            subprocess.run([*ctr, "images", "import", archive], check=True, stdout=subprocess.DEVNULL)
            archive.unlink()

    def new_volume_folder(self) -> str | None:
        """The node has no provisioner, so its volumes are folders made in advance."""
        (STATE / "volumes").mkdir(exist_ok=True)
        return tempfile.mkdtemp(dir=STATE / "volumes")


def install_debian_packages() -> None:
    if not is_root_on_debian():
        sys.exit("Without a Docker engine, the test cluster needs root on Debian. Start Docker and install kind.")
    install_debian(SCRIPT.with_name("debian-packages.txt").read_text().split())
