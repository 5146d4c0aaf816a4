// Package sdktest tests turnwash through the providers' own Go SDKs, against the
// fakes of package providertest. It is a module of its own, so that turnwash
// depends on none of the SDKs.
package sdktest
