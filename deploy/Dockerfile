# From the repository's root: docker build -f deploy/Dockerfile -t checkrein:local .
FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY pyproject.toml requirements.lock README.md ./
COPY agent_client agent_client
COPY audit_ingest audit_ingest
COPY bundles bundles
COPY controlplane controlplane
COPY frontend frontend
# The lock file pins every version.
# hadolint ignore=DL3013
RUN python -m venv /opt/checkrein \
    && /opt/checkrein/bin/pip install --no-cache-dir -c requirements.lock ".[server]"

FROM python:3.11-slim-bookworm
RUN groupadd --gid 10001 checkrein \
    && useradd --no-log-init --uid 10001 --gid 10001 --home-dir /var/lib/checkrein checkrein \
    && install -d -o 10001 -g 10001 -m 0700 /var/lib/checkrein
COPY --from=build /opt/checkrein /opt/checkrein
ENV PATH="/opt/checkrein/bin:$PATH" CHECKREIN_DATA=/var/lib/checkrein
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /var/lib/checkrein
EXPOSE 8000
CMD ["checkrein-server", "serve", "--host", "0.0.0.0", "--no-setup-link"]
