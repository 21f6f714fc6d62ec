"""Files on disk or in object storage: folders, manifests and publishing."""
