# Makes `program` load its libraries from the folder that it was unpacked in, and from no other.
file(RPATH_SET FILE "${program}" NEW_RPATH "$ORIGIN/../lib")
