# Runs the models on NVIDIA GPUs: docker compose -f compose.yaml -f compose.gpu.yaml up --detach

x-gpu: &gpu
  image: simulect:cuda
  build: {context: .., dockerfile: deploy/Dockerfile, target: cuda}
  environment:
    SIMULECT_DEVICE: cuda
  deploy:
    resources:
      reservations:
        devices:
          - {driver: nvidia, count: 1, capabilities: [gpu]}

services:
  speech: *gpu
  asr: *gpu
  mt: *gpu
