# One image for the operator, the three services and the migration Job.
# Dependencies and the embedder come before the source, so a source change rebuilds only the last layer.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS dependencies
# Trust the system's certificates, so that a private mirror's authority can be added there.
ENV SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt PIP_CERT=/etc/ssl/certs/ca-certificates.crt \
    UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1 HF_HOME=/opt/huggingface
RUN python3 -m venv /opt/build \
 && /opt/build/bin/pip install --quiet --no-cache-dir uv 'hatchling>=1.27' \
 && python3 -m venv --without-pip /opt/ptolemy
WORKDIR /src
COPY pyproject.toml constraints.txt ./
ARG HF_HUB_DISABLE_XET HF_HUB_DOWNLOAD_TIMEOUT HF_HUB_ETAG_TIMEOUT
RUN /opt/build/bin/uv pip install --quiet --python /opt/ptolemy -c constraints.txt -r pyproject.toml --extra server \
 && /opt/ptolemy/bin/python -c "from huggingface_hub import hf_hub_download as download; \
[download('Xenova/all-MiniLM-L6-v2', file) for file in ('onnx/model_quantized.onnx', 'tokenizer.json')]" \
 && chmod -R a+rX /opt/huggingface

FROM dependencies AS package
# .dockerignore lists what the wheel needs.
COPY . .
RUN /opt/build/bin/hatchling build --target wheel \
 && /opt/build/bin/uv pip install --quiet --python /opt/ptolemy --prefix /package --no-deps dist/*.whl

FROM ${BASE}
RUN useradd --uid 65532 --user-group --home-dir /tmp --no-create-home --shell /usr/sbin/nologin ptolemy
COPY --from=dependencies /opt/huggingface /opt/huggingface
COPY --from=dependencies /opt/ptolemy /opt/ptolemy
ENV PATH=/opt/ptolemy/bin:/usr/local/bin:/usr/bin:/bin HF_HOME=/opt/huggingface PYTHONUNBUFFERED=1
USER 65532:65532
CMD ["ptolemy", "--help"]
COPY --from=package /package /opt/ptolemy
