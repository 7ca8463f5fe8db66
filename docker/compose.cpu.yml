# Workers without a GPU.
services:
  worker:
    build:
      target: worker-cpu
    deploy:
      resources:
        reservations:
          devices: !reset []
