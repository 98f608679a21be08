pub(super) use crate::outlined::testing::NoRunner as Dotnet;
