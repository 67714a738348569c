apiVersion: v2
name: htn
description: An HTN planning service for game servers
type: application
version: 0.1.0
appVersion: 0.1.0
