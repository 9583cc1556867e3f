# Runs the models on NVIDIA GPUs: docker compose -f compose.yaml -f compose.gpu.yaml up --detach

x-gpu: &gpu
  image: simulect:cuda
  environment:
    SIMULECT_DEVICE: cuda
  deploy:
    resources:
      reservations:
        devices:
          - {driver: nvidia, count: all, capabilities: [gpu]} # Each worker takes one, in turn.

services:
  speech:
    <<: *gpu
    build: {context: .., dockerfile: deploy/Dockerfile, target: cuda}
  asr: *gpu
  mt: *gpu
