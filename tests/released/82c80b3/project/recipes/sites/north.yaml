description: A cluster with no internet
gpu: h100-80gb
gpus_per_node: 4
driver: 580.65.06
offline: true
modules: [apptainer]
account: language
partition: gpu
time: 02:00:00
cores_per_gpu: 16
sbatch: [--mem=0]
models: /scratch/models
login: login.north.example
