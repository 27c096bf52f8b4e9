mod accounts;
mod checking;
mod mistakes;
mod numbers;
mod properties;
mod reports;
