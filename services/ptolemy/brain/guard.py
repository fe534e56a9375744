"""What may be launched. The controller asks here before every start, and nothing else starts a model.

llama-server has flags that run commands, serve or write files, open connections, log prompts or move the listener, and
each release adds more. So the flags that only tune it are listed, and all others are refused.
"""

import re
from pathlib import PurePosixPath

from ptolemy.brain.launcher import Launch

TUNING_FLAGS = frozenset(
    """
    -t --threads -tb --threads-batch --threads-http --poll --numa -c --ctx-size -n --predict --n-predict
    -b --batch-size -ub --ubatch-size --keep --swa-full -fa --flash-attn -np --parallel -to --timeout
    -cb --cont-batching -nocb --no-cont-batching -kvu --kv-unified -no-kvu --no-kv-unified --warmup --no-warmup
    --rope-scaling --rope-scale --rope-freq-base --rope-freq-scale --yarn-orig-ctx --yarn-ext-factor
    --yarn-attn-factor --yarn-beta-slow --yarn-beta-fast --context-shift --no-context-shift
    -kvo --kv-offload -nkvo --no-kv-offload -ctk --cache-type-k -ctv --cache-type-v -cram --cache-ram
    --cache-prompt --no-cache-prompt --cache-reuse -sps --slot-prompt-similarity -ctxcp --ctx-checkpoints
    --mlock --mmap --no-mmap -dio --direct-io -ndio --no-direct-io --repack -nr --no-repack --check-tensors
    -dev --device -ngl --gpu-layers --n-gpu-layers -sm --split-mode -ts --tensor-split -mg --main-gpu
    -ot --override-tensor -cmoe --cpu-moe -ncmoe --n-cpu-moe --op-offload --no-op-offload --override-kv
    -fit --fit -fitt --fit-target -fitc --fit-ctx --spec-type --spec-draft-n-max --spec-draft-n-min
    -s --seed --samplers --temp --temperature --top-k --top-p --min-p --typical --typical-p --top-n-sigma
    --repeat-last-n --repeat-penalty --presence-penalty --frequency-penalty --dry-multiplier --dry-base
    --mirostat --mirostat-lr --mirostat-ent -bs --backend-sampling
    --jinja --no-jinja --chat-template --chat-template-kwargs -rea --reasoning --reasoning-format --reasoning-budget
    --embedding --embeddings --pooling --embd-normalize --rerank --reranking --metrics
    """.split()  # noqa: SIM905
)

_FLAG = re.compile(r"-(?![0-9.])")
_HARMFUL = re.compile(r"\brm\s+-[a-z]*(rf|fr)|\.env\b", re.IGNORECASE)


def refusal(launch: Launch) -> str | None:
    """Why this must not be launched; None when it may."""
    model = PurePosixPath(launch.model)
    if model.is_absolute() or ".." in model.parts:
        return "the model's path must stay inside the models volume"
    if found := _HARMFUL.search(" ".join((launch.model, *launch.args))):
        return f'"{found[0]}" may not appear in a Brain'
    for flag in filter(_FLAG.match, launch.args):
        # llama-server reads underscores in a long flag as hyphens.
        name, *value = re.split(r"[=\s]", flag, maxsplit=1)
        if (name.replace("_", "-") if name.startswith("--") else name) not in TUNING_FLAGS:
            return f"{name[:64]} is not one of the tuning flags that a Brain may have; remove it from args"
        if value:
            return f"{name} and its value must be two items of args"
    return None
