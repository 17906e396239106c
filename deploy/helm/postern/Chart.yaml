apiVersion: v2
name: postern
description: A self-hosted MCP gateway
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
