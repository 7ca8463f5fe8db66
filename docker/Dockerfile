# Build from the repository's root. Targets: gateway, worker (GPU) and worker-cpu.

FROM python:3.11-slim-bookworm AS build
ENV ORT_DISABLE_TELEMETRY=1 HF_HUB_DISABLE_TELEMETRY=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE NOTICE ./
COPY models models
COPY store store
COPY worker worker
COPY service service
COPY cli cli
RUN python -m venv /opt/bipoco/venv
RUN /opt/bipoco/venv/bin/pip install --no-cache-dir -c constraints.txt .

FROM build AS build-models
RUN BIPOCO_MODEL_DIR=/opt/bipoco/models /opt/bipoco/venv/bin/bipoco models pull --all

# CUDA and cuDNN come as wheels; the NVIDIA Container Toolkit brings the host's driver.
FROM build AS build-cuda
RUN /opt/bipoco/venv/bin/pip install --no-cache-dir -c constraints.txt ".[cuda]"

FROM python:3.11-slim-bookworm AS runtime
RUN useradd --uid 10001 --create-home bipoco && install -d -o bipoco -g bipoco -m 700 /data
ENV PATH=/opt/bipoco/venv/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    ORT_DISABLE_TELEMETRY=1 \
    BIPOCO_DATA_DIR=/data \
    BIPOCO_MODEL_DIR=/opt/bipoco/models
USER 10001
WORKDIR /data

FROM runtime AS gateway
COPY --from=build /opt/bipoco/venv /opt/bipoco/venv
ENV BIPOCO_HOST=0.0.0.0
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=30s \
    CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.getenv('BIPOCO_PORT', 8000))); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
CMD ["bipoco", "gateway"]

FROM runtime AS worker-base
COPY --from=build-models --chown=10001 /opt/bipoco/models/*.onnx /opt/bipoco/models/
HEALTHCHECK --interval=30s --timeout=20s --start-period=120s CMD ["bipoco", "worker", "--check"]
CMD ["bipoco", "worker"]

FROM worker-base AS worker-cpu
COPY --from=build /opt/bipoco/venv /opt/bipoco/venv
ENV BIPOCO_DEVICE=cpu

FROM worker-base AS worker
COPY --from=build-cuda /opt/bipoco/venv /opt/bipoco/venv
# Not "auto": without a working GPU, the worker should stop and say so.
ENV BIPOCO_DEVICE=cuda \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility
