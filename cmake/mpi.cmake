# The optional module that links MPI.
