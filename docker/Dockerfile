# From the repository's root: docker build -f docker/Dockerfile -t cldkt-gpu .

ARG MICROMAMBA_IMAGE=mambaorg/micromamba:2
ARG GO_IMAGE=golang:1.26-bookworm
ARG BASE_IMAGE=debian:bookworm-slim

# The kernels are compiled already, so the build needs only cuda.h, not NVIDIA's images of gigabytes.
FROM ${MICROMAMBA_IMAGE} AS headers
RUN micromamba create --yes --quiet --prefix /tmp/cuda --channel conda-forge --no-deps cuda-cudart-dev_linux-64=12.9.79

FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY --from=headers /tmp/cuda/targets/x86_64-linux/include /cuda/include
COPY . .
RUN make gpu CUDA_HOME=/cuda GO_BUILD_FLAGS="-trimpath -ldflags=-s"

# The container toolkit mounts the host's driver, which needs glibc. No CUDA library is needed.
FROM ${BASE_IMAGE}
COPY --from=build /src/bin/cldkt-gpu /usr/local/bin/
COPY LICENSE NOTICE.md /usr/share/doc/cldkt-gpu/
RUN install -d -m 1777 /data
# NVIDIA_REQUIRE_CUDA is left unset: it would refuse to start on an old driver, where the CPU can run.
# So is NVIDIA_VISIBLE_DEVICES, which `docker run --gpus` and Kubernetes set to the cards that were
# asked for. With `all` here, a pod that asked for none would get every card of its node.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 1000:1000
WORKDIR /data
ENTRYPOINT ["cldkt-gpu"]
CMD ["--help"]
