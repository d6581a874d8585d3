"""What is studied: losses and their kernels, data laws, domains and risks."""
