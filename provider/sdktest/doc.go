// Package sdktest tests turnwash through the providers' own Go SDKs, against the
// fakes of package providertest. It is a module of its own, so that turnwash
// depends on none of the SDKs.
//
// Its testdata holds a valid use of every parameter, role and block type that the
// SDKs declare. An upgrade that brings a new one fails the tests until it has a
// sample, and a line in kinds.json that says what turnwash takes it for.
package sdktest
