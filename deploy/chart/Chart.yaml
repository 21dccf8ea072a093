apiVersion: v2
name: kubesweep
description: A garbage collector for Kubernetes, with a reason for every object and a way back
type: application
version: 0.1.0
appVersion: 0.1.0
