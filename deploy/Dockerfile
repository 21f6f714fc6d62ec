# One image for the driver, the scheduler and the workers. Build it from the repository's root:
#   docker build -f deploy/Dockerfile -t headline-mining .
FROM python:3.11-slim AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
ENV UV_PROJECT_ENVIRONMENT=/opt/headlines
COPY pyproject.toml uv.lock README.md LICENSE ./
RUN uv sync --frozen --no-dev --no-install-project
COPY mining mining
RUN uv sync --frozen --no-dev --no-editable

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home headlines
COPY --from=build /opt/headlines /opt/headlines
ENV PATH=/opt/headlines/bin:$PATH NUMBA_CACHE_DIR=/home/headlines/.cache/numba ACERO_ALIGNMENT_HANDLING=reallocate
USER 10001
WORKDIR /home/headlines
COPY jobs jobs
# Proves the image, and leaves the compiled loops in it so that no pod has to compile them.
RUN headlines demo --out /tmp/demo && rm -r /tmp/demo
CMD ["headlines", "--help"]
